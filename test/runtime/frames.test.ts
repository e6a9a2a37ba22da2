import fc from "fast-check";
import { expect, it } from "vitest";
import { FrameReader, framesOf } from "../../src/runtime/process/frames.js";

const NONCE = "0123456789";

it("parts messages from output, however they are interleaved and however the reads fall", () => {
  const noise = fc
    .oneof(fc.uint8Array(), fc.constant(Buffer.from("\x1e\x1f01234")))
    .map((bytes) => Buffer.from(bytes));
  const message = fc
    .tuple(fc.string({ unit: "grapheme" }), fc.nat(900))
    .map(([text, times]) => text.repeat(times));
  const property = fc.property(
    fc.array(message, { maxLength: 5 }),
    fc.infiniteStream(noise),
    fc.infiniteStream(fc.integer({ min: 1, max: 3000 })),
    (messages, noises, sizes) => {
      const output = [];
      const parts = messages
        .flatMap((text) => framesOf(NONCE, JSON.stringify(text)))
        .flatMap((frame) => [output[output.push(noises.next().value) - 1], Buffer.from(frame)]);
      const [seenOutput, seenMessages] = [[], []];
      const reader = new FrameReader(NONCE, {
        output: (bytes) => seenOutput.push(Buffer.from(bytes)),
        message: (json) => seenMessages.push(JSON.parse(json)),
      });
      for (let rest = Buffer.concat(parts); rest.length > 0; ) {
        const read = rest.subarray(0, sizes.next().value);
        rest = rest.subarray(read.length);
        reader.take(read);
        read.fill(0);
      }
      expect(seenMessages).toEqual(messages);
      expect(Buffer.concat(seenOutput).equals(Buffer.concat(output))).toBe(true);
    },
  );
  fc.assert(property, { seed: 1, numRuns: 100 });
});
