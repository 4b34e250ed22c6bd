// Preloaded into the command, for the failures that no file can bring about. TROUBLE names one.
const fs = require("node:fs");

function failOn(name, code, concerns = /./) {
  const real = fs[name];
  fs[name] = (...args) => {
    if (!concerns.test(String(args[0]))) return real(...args);
    throw Object.assign(new Error(code), { code, syscall: name.replace("Sync", "") });
  };
}

const TROUBLES = {
  "full-disk": () => failOn("renameSync", "ENOSPC"),
  "no-links": () => failOn("symlinkSync", "EPERM"),
  "bad-disk": () => failOn("readFileSync", "EIO", /state\.json$/),
  bug: () => failOn("statSync", undefined, /project$/),
  /** Stops in the middle of a write, and so holds the lock. */
  stall() {
    fs.renameSync = () => {
      fs.writeSync(1, "stalled");
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 60_000);
    };
  },
  /** A minute's patience runs out in a moment. */
  hurry() {
    const [now, start] = [Date.now, Date.now()];
    Date.now = () => start + (now() - start) * 1000;
  },
};
TROUBLES[process.env.TROUBLE]();
