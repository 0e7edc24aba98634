import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** A bundler plugin that ships the licence of each library that it bundled. */
export const licences = {
  name: "licences",
  generateBundle() {
    const folders = [...this.getModuleIds()].flatMap(
      (id) => /^.*node_modules[\\/](@[^\\/]+[\\/])?[^\\/]+/.exec(id)?.[0] ?? [],
    );
    const notices = [...new Set(folders)].sort().map((folder) => {
      const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
      const file = readdirSync(folder).find((each) => /^licen[cs]e/i.test(each));
      return `${name} ${version}\n\n${file ? readFileSync(join(folder, file), "utf8") : license}`;
    });
    this.emitFile({ type: "asset", fileName: "THIRD-PARTY-LICENCES.txt", source: notices.join("\n\n----\n\n") });
  },
};
