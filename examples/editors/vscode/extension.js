const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

async function start() {
  const settings = vscode.workspace.getConfiguration("gicomb");
  const server = { command: settings.get("path"), args: ["lsp", ...settings.get("arguments")] };
  const documentSelector = ["file", "untitled"].map((scheme) => ({ scheme, language: "tablegen" }));
  client = new LanguageClient("gicomb", "gicomb", server, { documentSelector });
  await client.start();
}

async function stop() {
  if (client?.isRunning()) await client.stop();
}

async function restart() {
  await stop();
  await start();
}

exports.activate = (context) => {
  context.subscriptions.push(
    vscode.commands.registerCommand("gicomb.restart", restart),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("gicomb")) restart();
    }),
  );
  // The client shows why a server did not start. The commands above must outlive that.
  return start().catch(() => {});
};

exports.deactivate = stop;
