// Runs Virgule as a child process. The arguments go to `virgule serve`.
//     node examples/client.mjs --ensemble en-fast
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";

const child = spawn("virgule", ["serve", ...process.argv.slice(2)], { stdio: ["pipe", "pipe", "inherit"] });
const waiting = new Map();
const replyTo = (id) => new Promise((resolve, reject) => waiting.set(id, { resolve, reject }));
child.on("close", (code) => waiting.forEach(({ reject }) => reject(new Error(`virgule exited with ${code}`))));
createInterface({ input: child.stdout }).on("line", (line) => {
  const reply = JSON.parse(line);
  const id = reply.ready ? "ready" : reply.id;
  if (reply.error) waiting.get(id)?.reject(new Error(reply.error.message));
  else waiting.get(id)?.resolve(reply);
  waiting.delete(id);
});
let lastId = 0;
function ask(request) {
  child.stdin.write(JSON.stringify({ id: ++lastId, ...request }) + "\n");
  return replyTo(lastId);
}

if ((await replyTo("ready")).protocol !== 1) throw new Error("this client speaks protocol 1");
console.log((await ask({ text: "where is the station", options: { marks: ",.?" } })).text);
await ask({ text: "hello", options: { colour: true } }).catch((error) => console.log(error.message));
let settled = "";
for (const heard of [{ partial: "so i" }, { text: "so i spoke to the" }, { text: "manager about it" }, { end: true }]) {
  const reply = await ask({ stream: "microphone", ...heard });
  settled += reply.text;
  console.log(settled + reply.pending);
}
child.stdin.end();
