/** The user's settings, and the form in which the server takes them. */
import * as os from "node:os";
import * as path from "node:path";
import * as vscode from "vscode";

export const SECTION = "salstm";
const PASSED_ON = ["maxItems", "snippets", "ghostText", "ghostConfidence", "index", "exclude"];

/** Editors take a .h file for C++, so those count as C. */
export const LANGUAGES = [
  { language: "python" },
  { language: "c" },
  { language: "cpp", pattern: "**/*.h" },
  { language: "java" },
];

export function isServed(document: vscode.TextDocument): boolean {
  return vscode.languages.match(LANGUAGES, document) > 0;
}

export function isEnabled(document: vscode.TextDocument): boolean {
  return vscode.workspace.getConfiguration(SECTION, document).get("enable", true);
}

/** Flip `salstm.enable` for the document's language, in the workspace if it is set there. */
export async function toggle(document: vscode.TextDocument): Promise<void> {
  const settings = vscode.workspace.getConfiguration(SECTION, { languageId: document.languageId });
  const inWorkspace = settings.inspect("enable")?.workspaceLanguageValue !== undefined;
  await settings.update("enable", !isEnabled(document), !inWorkspace, true);
}

/** Whether to offer only a few starred rows, since another extension offers the whole list. */
export function isCompanion(document: vscode.TextDocument): boolean {
  const settings = vscode.workspace.getConfiguration(SECTION, document);
  const choice = settings.get<string>("companion", "auto");
  if (choice !== "auto") {
    return choice === "always";
  }
  const language = document.languageId === "cpp" ? "c" : document.languageId;
  const others = settings.get<Record<string, string[]>>("otherExtensions")?.[language] ?? [];
  return others.some((id) => vscode.extensions.getExtension(id));
}

/**
 * A setting as an absolute path, or "". VS Code withholds an untrusted workspace's own values; a relative path in the
 * user's settings would still lead into that workspace, so it is dropped here.
 */
export function pathSetting(key: "path" | "python" | "model" | "pythonEnvironment"): string {
  const given = vscode.workspace.getConfiguration(SECTION).get<string | null>(key) ?? "";
  const expanded = given.replace(/^~(?=$|[\\/])/, os.homedir()).replace(/^\$\{workspaceFolder\}/, ".");
  if (!expanded || path.isAbsolute(expanded)) {
    return expanded;
  }
  const folder = vscode.workspace.workspaceFolders?.[0];
  return folder && vscode.workspace.isTrusted ? path.resolve(folder.uri.fsPath, expanded) : "";
}

export function serverSettings(companion: boolean): Record<string, unknown> {
  const settings = vscode.workspace.getConfiguration(SECTION);
  return {
    ...Object.fromEntries(PASSED_ON.map((key) => [key, settings.get(key)])),
    model: pathSetting("model"),
    pythonEnvironment: pathSetting("pythonEnvironment"),
    companion,
  };
}
