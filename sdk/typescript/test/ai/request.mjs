// Serves one web request in a process of its own, on the default guard, which it never closes.
import { generateText } from "ai";
import { guarded } from "vouchgate/ai";
import { desk, modelOf, readBy } from "./agent.mjs";

const { messages, answers, id, text } = JSON.parse(process.argv[2]);
const { done, tools, settings } = desk(text);
if (text) tools.read_ticket.toModelOutput = ({ output }) => ({ type: "text", value: output });
const model = modelOf(...answers);
const { responseMessages } = await generateText(guarded({ ...settings, model, messages }, id ? { id } : {}));
console.log(JSON.stringify({ done, messages: [...messages, ...responseMessages], read: readBy(model) }));
