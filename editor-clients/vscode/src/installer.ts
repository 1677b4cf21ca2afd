/** Install the wheel that the extension carries into a virtual environment in the extension's own storage. */
import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import * as fs from "node:fs/promises";
import * as os from "node:os";
import * as path from "node:path";
import { promisify } from "node:util";
import * as vscode from "vscode";
import { inEnvironment, isProgram, onPath } from "./programs";
import { pathSetting } from "./settings";

export const SERVER = "salstm-lsp";
const PYTHONS = ["python3", "python", "python3.14", "python3.13", "python3.12", "python3.11", "py"];

export class Installer {
  private readonly environment: string;
  /** Written last, with the wheel's digest: a half-done or outdated installation counts as none. */
  private readonly receipt: string;

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly log: vscode.LogOutputChannel,
  ) {
    this.environment = path.join(context.globalStorageUri.fsPath, "server");
    this.receipt = path.join(this.environment, "wheel.sha256");
  }

  async installed(): Promise<string | undefined> {
    const server = inEnvironment(this.environment, SERVER);
    const receipt = await fs.readFile(this.receipt, "utf8").catch(() => "");
    return isProgram(server) && receipt === (await this.digest()) ? server : undefined;
  }

  async install(): Promise<void> {
    const options = { location: vscode.ProgressLocation.Notification, title: "Installing the salstm server" };
    await vscode.window.withProgress({ ...options, cancellable: true }, (_, token) => this.build(token));
  }

  private async build(token: vscode.CancellationToken): Promise<void> {
    const stop = new AbortController();
    token.onCancellationRequested(() => {
      stop.abort();
    });
    // The newest Python often has no build of a dependency yet, so each is tried in turn.
    let failure: unknown = new Error(
      "It needs Python 3.11 or later. Install one, or name it in the setting salstm.python.",
    );
    for await (const python of this.pythons()) {
      try {
        await this.run(python, ["-m", "venv", "--clear", this.environment], stop.signal);
        const pip = ["-m", "pip", "install", "--disable-pip-version-check", "--no-input", await this.wheel()];
        await this.run(inEnvironment(this.environment, "python"), pip, stop.signal);
        await fs.writeFile(this.receipt, await this.digest());
        return;
      } catch (error) {
        stop.signal.throwIfAborted();
        failure = error;
      }
    }
    throw failure;
  }

  private async *pythons(): AsyncGenerator<string> {
    const chosen = pathSetting("python");
    const seen = new Set<string>();
    for (const python of chosen ? [chosen] : PYTHONS.flatMap((name) => onPath(name) ?? [])) {
      const script = "import sys; sys.exit(1) if sys.version_info < (3, 11) else print(sys.base_prefix, sys.version)";
      const identity = await this.run(python, ["-c", script]).catch(() => "");
      if (identity && !seen.has(identity)) {
        seen.add(identity);
        yield python;
      }
    }
  }

  /** With -I, no module comes from the current folder or PYTHONPATH. */
  private async run(python: string, words: string[], signal?: AbortSignal): Promise<string> {
    this.log.info([python, "-I", ...words].join(" "));
    const done = promisify(execFile)(python, ["-I", ...words], { cwd: os.homedir(), signal });
    for (const stream of [done.child.stdout, done.child.stderr]) {
      stream?.on("data", (text: string) => {
        this.log.info(text.trimEnd());
      });
    }
    return (await done).stdout;
  }

  private async wheel(): Promise<string> {
    const folder = this.context.asAbsolutePath("dist");
    const name = (await fs.readdir(folder)).find((file) => file.endsWith(".whl"));
    if (!name) {
      throw new Error("This build of the extension carries no server. Build it with `make vsix`.");
    }
    return path.join(folder, name);
  }

  private async digest(): Promise<string> {
    return createHash("sha256")
      .update(await fs.readFile(await this.wheel()))
      .digest("hex");
  }
}
