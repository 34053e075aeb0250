// Loaded into each server under test, so that all are measured the same way: every thread's CPU, and peak memory.
process.on("message", () => {
  const { userCPUTime, systemCPUTime, maxRSS } = process.resourceUsage();
  process.send({ cpu: userCPUTime + systemCPUTime, peakMegabytes: maxRSS / 1024 });
});
