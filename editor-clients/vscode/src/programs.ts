/** Find programs, and never in a workspace that is not trusted. */
import * as fs from "node:fs";
import * as path from "node:path";
import * as vscode from "vscode";

const WINDOWS = process.platform === "win32";

export function isProgram(file: string): boolean {
  try {
    fs.accessSync(file, fs.constants.X_OK);
    return fs.statSync(file).isFile();
  } catch {
    return false;
  }
}

export function onPath(name: string): string | undefined {
  return (process.env.PATH ?? "")
    .split(path.delimiter)
    .filter((folder) => path.isAbsolute(folder))
    .map((folder) => path.join(folder, fileName(name)))
    .filter((file) => vscode.workspace.isTrusted || !vscode.workspace.getWorkspaceFolder(vscode.Uri.file(file)))
    .find(isProgram);
}

export function inEnvironment(environment: string, name: string): string {
  return path.join(environment, WINDOWS ? "Scripts" : "bin", fileName(name));
}

function fileName(name: string): string {
  return WINDOWS ? `${name}.exe` : name;
}
