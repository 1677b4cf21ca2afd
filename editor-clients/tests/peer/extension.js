const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

exports.activate = (context) => {
  for (const [language, [command, ...args]] of Object.entries(vscode.workspace.getConfiguration("peer").commands)) {
    const client = new LanguageClient(`peer-${language}`, { command, args }, { documentSelector: [{ language }] });
    context.subscriptions.push(client);
    client.start();
  }
};
