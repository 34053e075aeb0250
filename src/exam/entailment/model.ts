/** How likely a hypothesis is to follow from a premise, and to be ruled out by it. The rest is "neither". */
export interface Inference {
  entailment: number;
  contradiction: number;
}

export interface Model {
  infer(premise: string, hypothesis: string): Promise<Inference>;
  countTokens(text: string): number;
}

/**
 * Not a literal in `import()`, so that the project builds without it. Nor is it in package.json: npm always installs
 * an optional dependency, and will not install an optional peer into the project that declares it.
 */
export const RUNTIME = "@huggingface/transformers";

/** The part of Transformers.js that is used here. */
interface Runtime {
  env: { allowRemoteModels: boolean; useFSCache: boolean };
  AutoTokenizer: { from_pretrained(folder: string): Promise<Tokenizer> };
  AutoModelForSequenceClassification: { from_pretrained(folder: string, options: object): Promise<Classifier> };
}

interface Tokenizer {
  (text: string, options: { text_pair: string }): object;
  encode(text: string): number[];
}

interface Classifier {
  (inputs: object): Promise<{ logits: { data: Float32Array } }>;
  config: { id2label?: Record<number, string> };
}

/** A tokenizer reads `[SEP]` or `</s>` in an answer as the end of the premise. */
const asText = (text: string): string => text.replace(/[[<]/g, "$& ");

export async function loadModel(folder: string): Promise<Model> {
  const { env, AutoTokenizer, AutoModelForSequenceClassification }: Runtime = await import(RUNTIME);
  // It reads the files whose digest was checked, and no others.
  Object.assign(env, { allowRemoteModels: false, useFSCache: false });
  const tokenize = await AutoTokenizer.from_pretrained(folder);
  // One thread leaves the other cores to decisions. "fp32" only selects the file, which may well be quantised.
  const options = { dtype: "fp32", session_options: { intraOpNumThreads: 1 } };
  const classify = await AutoModelForSequenceClassification.from_pretrained(folder, options);

  const labels = Object.values(classify.config.id2label ?? {}).map((label) => label.toLowerCase());
  if (!labels.includes("entailment") || !labels.includes("contradiction"))
    throw new Error('it is not an entailment model: its config.json must label "entailment" and "contradiction"');

  return {
    countTokens: (text) => tokenize.encode(asText(text)).length,
    // One pair at a time: in a batch, a quantised model's result depends on the other pairs.
    async infer(premise, hypothesis) {
      const { logits } = await classify(tokenize(asText(premise), { text_pair: asText(hypothesis) }));
      const odds = Array.from(logits.data, Math.exp);
      const total = odds.reduce((sum, each) => sum + each, 0);
      const share = (label: string): number => (odds[labels.indexOf(label)] as number) / total;
      return { entailment: share("entailment"), contradiction: share("contradiction") };
    },
  };
}
