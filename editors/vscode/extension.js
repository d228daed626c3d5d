const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

const documentSelector = [{ scheme: "file", language: "markdown", pattern: "**/{协作,进度,collab,progress}/**" }];
let client;

// The server starts with the first protocol file, so other projects never pay for it.
async function startIfNeeded() {
  const needed = vscode.workspace.textDocuments.some((document) => vscode.languages.match(documentSelector, document));
  if (client || !needed) return;
  const settings = vscode.workspace.getConfiguration("mdproto");
  const [command, role] = [settings.get("path"), settings.get("role")];
  const server = { command, args: role ? ["lsp", `--as=${role}`] : ["lsp"] };
  client = new LanguageClient("mdproto", "mdproto", server, { documentSelector });
  try {
    await client.start();
  } catch {
    const advice = `Could not start "${command} lsp". Install mdproto with its lsp extra, or set mdproto.path.`;
    if (await vscode.window.showErrorMessage(advice, "Open settings")) {
      vscode.commands.executeCommand("workbench.action.openSettings", "mdproto.path");
    }
  }
}

async function deactivate() {
  const old = client;
  client = undefined;
  if (old?.isRunning()) await old.dispose();
}

async function restart() {
  await deactivate();
  await startIfNeeded();
}

function activate(context) {
  context.subscriptions.push(
    vscode.commands.registerCommand("mdproto.restart", restart),
    vscode.workspace.onDidOpenTextDocument(startIfNeeded),
    vscode.workspace.onDidChangeConfiguration((event) => event.affectsConfiguration("mdproto") && restart()),
  );
  startIfNeeded();
}

module.exports = { activate, deactivate };
