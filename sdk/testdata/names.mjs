// Prints the packages' public names and their members, with their types.
import ts from "typescript";

const entries = { vouchgate: "typescript/dist/index.d.ts", "vouchgate/ai": "typescript/dist/ai/index.d.ts", "vouchgate/verify": "typescript/dist/verify/index.d.ts", "dsh-vouchgate": "dsh/dist/index.d.ts" };
const program = ts.createProgram(Object.values(entries), { strict: true, module: ts.ModuleKind.NodeNext, noLib: true, types: [] });
const checker = program.getTypeChecker();
const printer = ts.createPrinter({ removeComments: true });
const print = (node) => printer.printNode(ts.EmitHint.Unspecified, node, node.getSourceFile()).replace(/\s+/g, " ").replace(/^(export )?(declare )?|;$/g, "");

for (const [name, file] of Object.entries(entries)) {
  for (const symbol of checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(file)))) {
    for (const declaration of (symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol).declarations) {
      const members = declaration.members?.map(print).filter((member) => member !== "#private");
      console.log(members ? [`${name}: ${symbol.name}`, ...members.map((member) => `${name}: ${symbol.name}.${member}`)].join("\n") : `${name}: ${print(declaration)}`);
    }
  }
}
