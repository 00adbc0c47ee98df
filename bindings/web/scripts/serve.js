// Serves dist/ to this machine alone. PORT chooses the port; 0 takes any that is free.

import { createServer } from "node:http";
import { fileURLToPath } from "node:url";
import sirv from "sirv";

const server = createServer(
  sirv(fileURLToPath(new URL("../dist", import.meta.url)), { etag: true, maxAge: 0 }),
);
server.on("error", (error) => {
  console.error(`${error.message}: set PORT to choose another port`);
  process.exit(1);
});
server.listen(Number(process.env.PORT ?? 8080), "127.0.0.1", () => {
  console.log(`wug is at http://127.0.0.1:${server.address().port}/`);
});
