// Compiles agentbench to one executable: bun scripts/build.ts [platform-arch] [outfile]
import { renameSync } from "node:fs";
import { join } from "node:path";
import { RELAY_FILES } from "../src/sandbox/container/relay-files.ts";

process.chdir(join(import.meta.dirname, ".."));
const [target = `${process.platform}-${process.arch}`, outfile = "dist/agentbench"] = process.argv.slice(2);

await Bun.build({
  entrypoints: ["src/main.ts"],
  minify: true,
  splitting: true,
  bytecode: true,
  format: "esm",
  // Optional parts of Ink and of dockerode's SSH support, which both do without.
  external: ["react-devtools-core", "cpu-features"],
  define: { "process.env.NODE_ENV": '"production"' },
  compile: {
    target: `bun-${target}` as Bun.Build.CompileTarget,
    outfile: `${outfile}.new`,
    assets: ["template", "db", ...RELAY_FILES],
    // With these on, the binary would run code named in the current folder's bunfig.toml.
    autoloadDotenv: false,
    autoloadBunfig: false,
    // `pipeline --eliza` imports packages from disk, which needs their package.json files. None is run.
    autoloadPackageJson: true,
  },
  plugins: [
    {
      name: "quick widths in Ink",
      setup(build) {
        build.onResolve({ filter: /^string-width$/ }, ({ importer }) =>
          /node_modules\/(ink|widest-line|cli-truncate|slice-ansi)\//.test(importer)
            ? { path: join(import.meta.dirname, "quick-ink-width.js") }
            : undefined,
        );
        build.onResolve({ filter: /^real-ink-width$/ }, () => ({
          path: Bun.resolveSync("string-width", join(process.cwd(), "node_modules/ink")),
        }));
      },
    },
    {
      // Commander loads it at every start, for stand-alone subcommands, which agentbench does not have.
      name: "commander without child_process",
      setup(build) {
        build.onLoad({ filter: /node_modules\/commander\/lib\/command\.js$/ }, async ({ path }) => ({
          contents: (await Bun.file(path).text()).replace("require('node:child_process')", "null"),
        }));
      },
    },
    {
      name: "native SQLite for the target",
      setup(build) {
        build.onResolve({ filter: /^better-sqlite3$/ }, () => ({
          path: Bun.resolveSync(`better-sqlite3/${target}`, process.cwd()),
        }));
      },
    },
  ],
});
// A rename leaves a copy that is still running untouched.
renameSync(`${outfile}.new`, outfile);
