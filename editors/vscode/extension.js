const { workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

exports.activate = () => {
  const flags = workspace.getConfiguration("slipway").get("arguments");
  const server = { command: "slipway", args: ["lsp", ...flags] };
  const documentSelector = ["yaml", "helm"].map((language) => ({ scheme: "file", language }));
  client = new LanguageClient("slipway", "Slipway", server, { documentSelector });
  return client.start();
};

exports.deactivate = () => client?.stop();
