// The daemon's calls; server/web/calls.hpp is their other side.
import { create, type DescMessage, fromBinary, type MessageInitShape, toBinary } from "@bufbuild/protobuf";
import { sizeDelimitedDecodeStream } from "@bufbuild/protobuf/wire";

import * as inspector from "../sinew/inspector/preview_pb";
import * as build from "../sinew/v1/build_pb";
import { PlayRequestSchema, PlayResponseSchema } from "../sinew/v1/playback_pb";

export class Refusal extends Error {
  /** The daemon has forgotten what this tab had open. */
  readonly needsOpening: boolean;

  constructor(status: number, message: string) {
    super(message);
    this.needsOpening = status === 409;
  }
}

const tab = crypto.randomUUID();

async function post<In extends DescMessage>(
  name: string,
  schema: In,
  request: MessageInitShape<In>,
  signal?: AbortSignal,
) {
  const body = toBinary(schema, create(schema, request)) as Uint8Array<ArrayBuffer>;
  const response = await fetch(`${name}?tab=${tab}`, { method: "POST", body, signal });
  if (!response.ok) throw new Refusal(response.status, await response.text());
  return response;
}

function call<In extends DescMessage, Out extends DescMessage>(name: string, input: In, output: Out) {
  return async (request: MessageInitShape<In>) =>
    fromBinary(output, new Uint8Array(await (await post(name, input, request)).arrayBuffer()));
}

/** So that a view which has gone cannot open its file after the next one has. */
function inOrder<In, Out>(send: (request: In) => Promise<Out>) {
  let last: Promise<unknown> = Promise.resolve();
  return (request: In) => (last = last.catch(() => {}).then(() => send(request))) as Promise<Out>;
}

export const getStatus = call("status", build.GetStatusRequestSchema, build.StatusSchema);
export const explain = call("explain", build.ExplainRequestSchema, build.ExplanationSchema);
export const getFigure = call("figure", inspector.FigureRequestSchema, inspector.FigureSchema);
export const play = inOrder(call("play", PlayRequestSchema, PlayResponseSchema));
export const preview = inOrder(call("preview", inspector.PreviewRequestSchema, inspector.PreviewResponseSchema));

async function* chunksOf(response: Response) {
  const reader = response.body!.getReader();
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) yield chunk.value;
}

export async function subscribe(cursor: string, signal: AbortSignal) {
  const response = await post("events", build.SubscribeRequestSchema, { cursor }, signal);
  return sizeDelimitedDecodeStream(build.EventSchema, chunksOf(response));
}
