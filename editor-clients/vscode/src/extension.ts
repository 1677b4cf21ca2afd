/** The entry point: commands and editor events. */
import * as vscode from "vscode";
import { Installer } from "./installer";
import { isEnabled, isServed, SECTION, toggle } from "./settings";
import { StatusItem } from "./status";
import { Supervisor } from "./supervisor";

let running: Supervisor | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel("salstm", { log: true });
  const status = new StatusItem();
  const supervisor = (running = new Supervisor(new Installer(context, log), status, log));
  const commands = {
    menu: showMenu,
    toggle: () => vscode.window.activeTextEditor && toggle(vscode.window.activeTextEditor.document),
    restart: () => supervisor.restart(),
    install: () => supervisor.install(),
    showLog: () => {
      log.show();
    },
  };
  context.subscriptions.push(
    log,
    status,
    ...Object.entries(commands).map(([name, action]) => vscode.commands.registerCommand(`${SECTION}.${name}`, action)),
    vscode.window.onDidChangeActiveTextEditor(status.draw),
    vscode.workspace.onDidOpenTextDocument(status.draw), // also fired when a document's language changes
    vscode.workspace.onDidGrantWorkspaceTrust(commands.restart),
    vscode.workspace.onDidChangeConfiguration(async (change) => {
      if (change.affectsConfiguration(`${SECTION}.path`)) {
        await supervisor.restart();
      } else if (change.affectsConfiguration(SECTION)) {
        status.draw();
        await supervisor.client?.sendSettings();
      }
    }),
  );
  void supervisor.restart();
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}

async function showMenu(): Promise<void> {
  const document = vscode.window.activeTextEditor?.document;
  const rows = [
    { label: "Restart server", command: "salstm.restart" },
    { label: "Show log", command: "salstm.showLog" },
    { label: "Open settings", command: "workbench.action.openSettings" },
  ];
  if (document && isServed(document)) {
    rows.unshift({
      label: `Turn ${isEnabled(document) ? "off" : "on"} for ${document.languageId}`,
      command: "salstm.toggle",
    });
  }
  const chosen = await vscode.window.showQuickPick(rows, { title: "salstm" });
  if (chosen) {
    await vscode.commands.executeCommand(chosen.command, SECTION);
  }
}
