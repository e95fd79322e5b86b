// Starts the installed Groundwork. A copy in the bundle could be of another version than the daemon that shares its home.
const { spawn } = require("node:child_process");

const [program, member] = process.argv.slice(2);
const server = spawn(program, ["mcp", `--as=${member}`]);
process.stdin.pipe(server.stdin);
server.stdout.pipe(process.stdout);
server.stderr.pipe(process.stderr);
server.on("error", (error) => console.error(`Cannot start ${program}: ${error.message}`));
server.on("close", (code) => process.exit(code === 0 ? 0 : 1));
