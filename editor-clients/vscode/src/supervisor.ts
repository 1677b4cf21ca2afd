/** Find, install, start and stop the server, and tell the user when that fails. */
import * as vscode from "vscode";
import { Client } from "./client";
import { type Installer, SERVER } from "./installer";
import { isProgram, onPath } from "./programs";
import { pathSetting } from "./settings";
import type { StatusItem } from "./status";

export class Supervisor {
  client: Client | undefined;
  private queue = Promise.resolve();

  constructor(
    private readonly installer: Installer,
    private readonly status: StatusItem,
    private readonly log: vscode.LogOutputChannel,
  ) {}

  restart(): Promise<void> {
    return this.afterStopping(() => this.start());
  }

  install(): Promise<void> {
    return this.afterStopping(async () => {
      this.status.set({ state: "loading", message: "Installing the server" });
      try {
        await this.installer.install();
      } catch (error) {
        this.fail(`Cannot install the server. ${lastLine(error)}`, "Show Log", "salstm.showLog");
        return;
      }
      await this.start();
    });
  }

  async stop(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    await client?.dispose().catch((error: unknown) => {
      this.log.warn(lastLine(error));
    });
  }

  /** One at a time, so that two quick restarts leave one server. */
  private afterStopping(job: () => Promise<void>): Promise<void> {
    return (this.queue = this.queue
      .then(() => this.stop())
      .then(job)
      .catch((error: unknown) => {
        this.log.error(lastLine(error)); // the language client has shown its own message
        this.status.set({ state: "failed", message: lastLine(error) });
      }));
  }

  private async start(): Promise<void> {
    this.status.set({ state: "loading" });
    const command = pathSetting("path") || (onPath(SERVER) ?? (await this.installer.installed()));
    if (!command) {
      const message = "The server is not installed. Install it now? Its dependencies are downloaded with pip.";
      this.fail(message, "Install", "salstm.install");
    } else if (!isProgram(command)) {
      const message = `The setting salstm.path names ${command}, which is not a program.`;
      this.fail(message, "Open Settings", "workbench.action.openSettings", "salstm.path");
    } else {
      this.log.info(`Starting ${command}`);
      const client: Client = new Client(command, this.log, (status) => {
        if (this.client === client) {
          this.status.set(status);
        }
      });
      this.client = client;
      await client.start();
    }
  }

  private fail(message: string, button: string, command: string, ...words: string[]): void {
    this.log.error(message);
    this.status.set({ state: "failed", message });
    void vscode.window
      .showWarningMessage(`salstm: ${message}`, button)
      .then((chosen) => chosen && vscode.commands.executeCommand(command, ...words));
  }
}

function lastLine(error: unknown): string {
  return (error instanceof Error ? error.message : String(error)).trim().split("\n").at(-1) ?? "";
}
