/** An absolute path with no `.`, `..`, doubled or trailing slash. Undefined for any text that is not an absolute path. */
export function normalisePath(path: string): string | undefined {
  if (!path.startsWith("/") || path.includes("\0")) return undefined;
  // Node's `posix.normalize` takes quadratic time over many "..".
  const kept: string[] = [];
  for (const segment of path.split("/")) {
    if (segment === "..") kept.pop();
    else if (segment !== "" && segment !== ".") kept.push(segment);
  }
  return `/${kept.join("/")}`;
}

/** Whether `path` is `folder` or lies below it. Undefined unless both are absolute. */
export function isWithin(path: string, folder: string): boolean | undefined {
  const [inner, outer] = [normalisePath(path), normalisePath(folder)];
  if (inner === undefined || outer === undefined) return undefined;
  return outer === "/" || `${inner}/`.startsWith(`${outer}/`);
}
