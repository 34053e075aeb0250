import { gradeBuiltIn } from "./built-in/index.js";
import type { Revision } from "./built-in/name.js";
import type { Grade, OpenQuestion } from "./grader.js";

export interface GradingTask {
  question: OpenQuestion;
  answer: string;
  revision: Revision;
}

export default function grade({ question, answer, revision }: GradingTask): Grade {
  return gradeBuiltIn(question, answer, revision);
}
