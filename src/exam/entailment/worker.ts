import { workerData } from "piscina";
import type { Grade, OpenQuestion } from "../grader.js";
import { gradeByEntailment } from "./grade.js";
import { loadModel, type Model } from "./model.js";

export interface EntailmentTask {
  question: OpenQuestion;
  answer: string;
}

let model: Promise<Model> | undefined;

export default async function grade({ question, answer }: EntailmentTask): Promise<Grade> {
  model ??= loadModel(workerData as string);
  return gradeByEntailment(question, answer, await model);
}
