class Account:
    def __init__(self, owner, currency, balance=0):
        self.owner = owner
        self.currency = currency
        self.balance = balance

    def deposit(self, amount):
        if amount <= 0:
            raise ValueError("The amount must be positive.")
        self.balance += amount

    def withdraw(self, amount):
        if amount <= 0:
            raise ValueError("The amount must be positive.")
        self.
