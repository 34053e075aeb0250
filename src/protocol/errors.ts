import type { JsonObject } from "../crypto/json.js";
import { parseTimestamp, timestamp } from "../crypto/time.js";

export const ERROR_TYPE = "https://trusttasks.org/spec/trust-task-error/0.6";

const HTTP_STATUS = {
  malformedRequest: 400,
  permissionDenied: 403,
  idConflict: 409,
  unsupportedType: 422,
  unsupportedVersion: 422,
  unsupportedExtension: 422,
  expired: 422,
  proofRequired: 422,
  proofInvalid: 422,
  wrongRecipient: 422,
  identityMismatch: 422,
  internalError: 500,
  unavailable: 503,
  indeterminate: 503,
} as const;

/** A framework code, or a task's own as `<slug>:<name>`. */
export type ErrorCode = keyof typeof HTTP_STATUS | `${string}:${string}`;

export type ErrorPayload = {
  code: ErrorCode;
  message: string;
  retryable: boolean;
  retryAfter?: string;
  details?: JsonObject;
};

export interface TaskErrorOptions {
  retryable?: boolean;
  retryAfter?: number;
  details?: JsonObject;
  /** For the log alone. The caller never learns it. */
  cause?: unknown;
}

/** A task that was not performed. Everything but `cause` goes to the caller. */
export class TaskError extends Error {
  readonly retryable: boolean;
  /** Not before this time, in milliseconds since the epoch. */
  readonly retryAfter?: number;
  readonly details?: JsonObject;

  constructor(
    readonly code: ErrorCode,
    message: string,
    options: TaskErrorOptions = {},
  ) {
    super(message.slice(0, 1024).toWellFormed(), options);
    this.retryable = options.retryable ?? this.httpStatus >= 500;
    this.retryAfter = options.retryAfter;
    this.details = options.details;
  }

  static fromPayload({ code, message, retryable, retryAfter, details }: ErrorPayload): TaskError {
    return new TaskError(code, String(message ?? code), { retryable, retryAfter: parseTimestamp(retryAfter), details });
  }

  get httpStatus(): number {
    return HTTP_STATUS[this.code as keyof typeof HTTP_STATUS] ?? 422;
  }

  get payload(): ErrorPayload {
    const { code, message, retryable, retryAfter, details } = this;
    return { code, message, retryable, retryAfter: retryAfter ? timestamp(retryAfter) : undefined, details };
  }
}

/** Makes the errors of one task, from its slug and the names that it declares. */
export function errorsOf<Name extends string>(
  slug: string,
): (name: Name, message: string, options?: TaskErrorOptions) => TaskError {
  return (name, message, options) => new TaskError(`${slug}:${name}`, message, options);
}

export const malformed = (message: string): TaskError => new TaskError("malformedRequest", message);

export const permissionDenied = (message: string): TaskError => new TaskError("permissionDenied", message);
