import { gradeBuiltIn } from "./built-in/index.js";
import type { Grade, OpenQuestion } from "./grader.js";

export interface GradingTask {
  question: OpenQuestion;
  answer: string;
}

export default function grade({ question, answer }: GradingTask): Grade {
  return gradeBuiltIn(question, answer);
}
