import { sum } from 'd3-array';
import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { buildSpanScene, computeSpanVectors } from '../../../src/presentation/lesson/vector-diagrams.ts';

const angle = fc.integer({ min: 1, max: 89 });
const computeDotProduct = (a, b) => sum(a, (x, i) => x * b[i]);
const computeAngleDeg = (a, b) =>
  (Math.acos(computeDotProduct(a, b) / Math.sqrt(computeDotProduct(a, a) * computeDotProduct(b, b))) * 180) /
  Math.PI;
const computeSquaredSine = (degrees) => Math.sin((degrees * Math.PI) / 180) ** 2;

it('computes three vectors with the given angles between them', async () => {
  await fc.assert(
    fc.property(angle, angle, (outOfSubspaceDeg, rotationDeg) => {
      const { truth, projection, estimate } = computeSpanVectors({ outOfSubspaceDeg, rotationDeg });
      const [out, rotation] = [outOfSubspaceDeg, rotationDeg].map(computeSquaredSine);
      expect(computeAngleDeg(estimate, projection)).toBeCloseTo(outOfSubspaceDeg, 8);
      expect(computeAngleDeg(projection, truth)).toBeCloseTo(rotationDeg, 8);
      expect(computeSquaredSine(computeAngleDeg(estimate, truth))).toBeCloseTo(
        out + (1 - out) * rotation,
        10,
      );
    }),
  );
});

it('keeps every shape inside the viewport for any camera', async () => {
  const [width, height] = [343, 314];
  const camera = fc.record({
    yaw: fc.integer({ min: -180, max: 180 }),
    pitch: fc.integer({ min: 0, max: 90 }),
  });
  await fc.assert(
    fc.property(angle, angle, camera, (outOfSubspaceDeg, rotationDeg, camera) => {
      const shapes = buildSpanScene({ outOfSubspaceDeg, rotationDeg }, camera, width, height);
      const pixels = shapes.flatMap((shape) =>
        'd' in shape
          ? shape.d.match(/[^MLZ]+/g).map((pair) => pair.split(',').map(Number))
          : [[shape.x, shape.y]],
      );
      expect(pixels.filter(([x, y]) => !(x >= 0 && x <= width && y >= 0 && y <= height))).toEqual([]);
    }),
  );
});

it('labels the total angle only if angleDeg is given', () => {
  const listLabels = (angles) =>
    buildSpanScene(angles, { yaw: 0, pitch: 30 }, 600, 400).map((shape) => shape.text);
  const partialAngles = { outOfSubspaceDeg: 44, rotationDeg: 23 };
  expect(listLabels(partialAngles)).toEqual(expect.arrayContaining(['44°', '23°']));
  expect(listLabels(partialAngles)).not.toContain('49°');
  expect(listLabels({ ...partialAngles, angleDeg: 48.5 })).toContain('49°');
});

it.each([0, 90])('separates the labels of coincident arrows, at a pitch of %i°', (pitch) => {
  const shapes = buildSpanScene({ outOfSubspaceDeg: 36, rotationDeg: 1 }, { yaw: 0, pitch }, 343, 314);
  const [truth, projection] = ['true direction', 'projection'].map((name) =>
    shapes.find(({ text }) => text === name),
  );
  expect(Math.abs(truth.y - projection.y)).toBeGreaterThan(13);
});
