const steps = [];

/**
 * Runs `step` when the current test file ends, before the steps that were registered earlier.
 * Helpers use this instead of `afterAll`: test files share modules, so a helper's top level runs only once.
 */
export function afterFile(step) {
  steps.push(step);
}

export async function cleanUp() {
  const errors = [];
  while (steps.length > 0) {
    try {
      await steps.pop()();
    } catch (error) {
      errors.push(error);
    }
  }
  if (errors.length > 0) throw new AggregateError(errors, "Cleaning up after the test file failed.");
}
