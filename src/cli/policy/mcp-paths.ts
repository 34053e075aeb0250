const PATH_NAME = /(^| )(paths?|filepaths?|dirs?|directory|directories|cwd|workdir)$/;
const PATH_DESCRIPTION =
  /^(the |an? )?((list|array) of )?((absolute|file|directory) paths?\b|paths? (to|of) .*\b(file|directory|folder))/i;
const MOVED_NAME = /^(source|destination|src|dest|dst|from|to)$/;
const MOVES_FILES = /\b(move|copy|rename)\b.*\b(files?|dir|directory|folder)\b/;

/** Words that mark another kind of path, or one that `format: path` would refuse because it is not absolute. */
const OTHER_KIND = /\b(urls?|uri|api|endpoint|json|xpath|dotted|glob|query)\b|^(?!.*\babsolute\b).*\brelative\b/s;

/** Beside these parameters, a path lies in some remote service. */
const REMOTE_SIBLING = /^(owner|bucket|method|url)$/;

/** Tells which of a tool's strings are evidently paths of files, from their names and descriptions. */
export function pathGuesser(tool: string, params: string[]): (name: string, description: string) => boolean {
  const isRemote = params.some((name) => REMOTE_SIBLING.test(name));
  const movesFiles = MOVES_FILES.test(wordsOf(tool));
  return (name, description) => {
    const [words, opening] = [wordsOf(name), description.slice(0, 300)];
    if (OTHER_KIND.test(`${words} ${opening.toLowerCase()}`) || (isRemote && words === "path")) return false;
    return PATH_NAME.test(words) || PATH_DESCRIPTION.test(opening) || (movesFiles && MOVED_NAME.test(words));
  };
}

function wordsOf(name: string): string {
  return name
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .replace(/[\W_]+/g, " ")
    .trim()
    .toLowerCase();
}
