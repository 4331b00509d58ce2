// Gives the callbacks in guarded settings the types that they would have without `guarded`.
import type { FlexibleSchema, LanguageModel, OutputInterface, streamText, ToolLoopAgentSettings, ToolSet } from "ai";

export type Context = Record<string, unknown>;

type StreamSettings<Tools extends ToolSet, Runtime extends Context, Output extends OutputInterface> = Parameters<typeof streamText<Tools, Runtime, Output>>[0];

type Callback = `${"" | "experimental_"}${"on" | "repair" | "refine" | "transform"}${string}` | "prepareStep" | "stopWhen" | "toolApproval";

/** The settings whose types depend on the tools. `streamText` has every one that `generateText` has. */
type Dependent<Settings> = Pick<Settings, Extract<keyof Settings, Callback | "activeTools" | "toolChoice" | "toolOrder" | "experimental_toolCallers">>;

export type Inferred<Tools extends ToolSet, Runtime extends Context, Output extends OutputInterface, CallOptions> = {
  model: LanguageModel;
  tools?: Tools;
  runtimeContext?: Runtime;
  output?: Output;
  callOptionsSchema?: FlexibleSchema<CallOptions>;
  prepareCall?: NoInfer<ToolLoopAgentSettings<CallOptions, Tools, Runtime, Output>["prepareCall"]>;
} & NoInfer<Dependent<StreamSettings<Tools, Runtime, Output>>>;
