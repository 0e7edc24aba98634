// Preloaded into a server that has no host option, so that it listens on loopback alone.
const { Server } = require("node:net");

const { listen } = Server.prototype;
Server.prototype.listen = function (where, ...rest) {
  const callback = rest.find((argument) => typeof argument === "function");
  return listen.call(this, { port: Number(where?.port ?? where), host: "127.0.0.1" }, callback);
};
