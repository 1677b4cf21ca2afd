"""A small stock list."""

import json
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Product:
    name: str
    unit_price: float
    quantity: int = 0


class Inventory:
    def __init__(self) -> None:
        self.products: dict[str, Product] = {}

    def add_product(self, product: Product) -> None:
        if product.name in self.products:
            raise ValueError(f"{product.name} is already listed")
        self.products[product.name] = product

    def remove_product(self, product: Product) -> None:
        if product.name not in self.products:
            raise ValueError(f"{product.name} is not listed")
        del self.products[product.name]

    def total_value(self) -> float:
        total = 0.0
        for product in self.products.values():
            total += product.unit_price * product.quantity
        return total

    def save(self, path: Path) -> None:
        path.write_text(json.dumps([vars(product) for product in self.products.values()]))
