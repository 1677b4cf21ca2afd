/** The connection to one server process. */
import * as os from "node:os";
import * as vscode from "vscode";
import {
  DidChangeConfigurationNotification,
  type InitializeParams,
  LanguageClient,
  RevealOutputChannelOn,
  State,
} from "vscode-languageclient/node";
import { isCompanion, isEnabled, LANGUAGES, SECTION, serverSettings } from "./settings";
import type { Status } from "./status";

const SCHEMES = ["file", "untitled"];

export class Client extends LanguageClient {
  /** What the server was last told. It has one such setting, while the answer differs by language. */
  private companion = false;

  constructor(command: string, log: vscode.LogOutputChannel, onStatus: (status: Status) => void) {
    super(
      SECTION,
      { command, options: { cwd: os.homedir() } },
      {
        documentSelector: [
          ...LANGUAGES.flatMap((filter) => SCHEMES.map((scheme) => ({ ...filter, scheme }))),
          { notebook: "*", language: "python" },
        ],
        outputChannel: log,
        revealOutputChannelOn: RevealOutputChannelOn.Never,
        connectionOptions: { maxRestartCount: 2 },
        initializationOptions: () => serverSettings(this.companion),
        middleware: {
          provideCompletionItem: async (document, position, context, token, next) => {
            if (!isEnabled(document)) {
              return undefined;
            }
            if (this.companion !== isCompanion(document)) {
              this.companion = !this.companion;
              await this.sendSettings();
            }
            return next(document, position, context, token);
          },
          provideInlineCompletionItems: (document, position, context, token, next) =>
            isEnabled(document) ? next(document, position, context, token) : undefined,
        },
      },
    );
    this.onNotification("salstm/status", onStatus);
    this.onDidChangeState(({ newState }) => {
      if (newState === State.Starting) {
        onStatus({ state: "loading" });
      } else if (newState !== State.Running) {
        onStatus({ state: "failed", message: "The server has stopped. See the log." });
      }
    });
  }

  async sendSettings(): Promise<void> {
    if (this.isRunning()) {
      const settings = { [SECTION]: serverSettings(this.companion) };
      await this.sendNotification(DidChangeConfigurationNotification.type, { settings });
    }
  }

  protected override fillInitializeParams(params: InitializeParams): void {
    super.fillInitializeParams(params);
    params.capabilities.experimental = { salstmStatus: true };
  }
}
