/** The status bar item, shown while a file of one of our languages is in front. */
import * as vscode from "vscode";
import { isEnabled, isServed } from "./settings";

export interface Status {
  state: "loading" | "indexing" | "ready" | "failed";
  message?: string;
}

const ICONS = { loading: "loading~spin", indexing: "sync~spin", ready: "check", failed: "error", off: "circle-slash" };

export class StatusItem implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem("salstm.status", vscode.StatusBarAlignment.Right);
  private status: Status = { state: "loading" };

  constructor() {
    this.item.name = "salstm";
    this.item.command = "salstm.menu";
  }

  set(status: Status): void {
    this.status = status;
    this.draw();
  }

  readonly draw = (): void => {
    const document = vscode.window.activeTextEditor?.document;
    if (!document || !isServed(document)) {
      this.item.hide();
      return;
    }
    const state = isEnabled(document) ? this.status.state : "off";
    this.item.text = `$(${ICONS[state]}) salstm${state === "ready" ? "" : `: ${state}`}`;
    this.item.tooltip = [`salstm: ${state}`, this.status.message].filter(Boolean).join("\n");
    this.item.backgroundColor = state === "failed" ? new vscode.ThemeColor("statusBarItem.errorBackground") : undefined;
    this.item.show();
  };

  dispose(): void {
    this.item.dispose();
  }
}
