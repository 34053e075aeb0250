process.on("exit", () => console.log(`It peaked at ${(process.resourceUsage().maxRSS / 1024).toFixed(0)} MB.`));
