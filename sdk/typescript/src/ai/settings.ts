// Gives the callbacks in guarded settings the types that they would have without `guarded`.
import type { FlexibleSchema, LanguageModel, OutputInterface, streamText, ToolLoopAgentSettings, ToolSet } from "ai";

export type Context = Record<string, unknown>;

type StreamSettings<Tools extends ToolSet, Runtime extends Context, Output extends OutputInterface> = Parameters<typeof streamText<Tools, Runtime, Output>>[0];

/** `streamText` has every callback that `generateText` has. */
type Callbacks<Settings> = Pick<Settings, Extract<keyof Settings, `${"" | "experimental_"}${"on" | "repair" | "refine"}${string}` | "prepareStep" | "stopWhen" | "toolApproval">>;

export type Inferred<Tools extends ToolSet, Runtime extends Context, Output extends OutputInterface, CallOptions> = {
  model: LanguageModel;
  tools?: Tools;
  runtimeContext?: Runtime;
  output?: Output;
  callOptionsSchema?: FlexibleSchema<CallOptions>;
  prepareCall?: NoInfer<ToolLoopAgentSettings<CallOptions, Tools, Runtime, Output>["prepareCall"]>;
} & NoInfer<Callbacks<StreamSettings<Tools, Runtime, Output>>>;
