// Similar kernels land on the same spot of a plot, where their names would cover each other. This
// finds each name a free place near its point. Lengths are in rem, from the plot's lower left.

/**
 * @typedef {{left: number, right: number, bottom: number, top: number}} Rectangle
 * @typedef {{x: number, y: number, radius: number, labelWidth: number}} LabelledPoint
 */

const labelHeight = 1.125;
const labelLineHeight = 1.1875;
const labelGap = 0.375;
/** How many lines above its point a label may stand, the best first. */
const labelShifts = [0, -1, 1, -2, 2, -3, 3];

/** @param {Rectangle} a @param {Rectangle} b */
const overlap = (a, b) =>
  a.left < b.right && b.left < a.right && a.bottom < b.top && b.bottom < a.top;

/** @param {number} left @param {number} middle @param {number} width @returns {Rectangle} */
export const labelRectangle = (left, middle, width) => ({
  left,
  right: left + width,
  bottom: middle - labelHeight / 2,
  top: middle + labelHeight / 2,
});

/**
 * To the right and to the left and, since a narrow plot may have room on neither side, centred.
 * @param {LabelledPoint} point @param {number} width The plot's.
 */
function placesAround({ x, y, radius, labelWidth }, width) {
  const centred = Math.max(0, Math.min(width - labelWidth, x - labelWidth / 2));
  return labelShifts.flatMap((shift) =>
    [x + radius + labelGap, x - radius - labelGap - labelWidth, centred].map((left) =>
      labelRectangle(left, y + shift * labelLineHeight, labelWidth),
    ),
  );
}

/**
 * For each point, its label's place, or undefined if none is free. Earlier points choose first.
 * @param {LabelledPoint[]} points @param {{width: number, height: number}} plot
 * @param {Rectangle[]} reserved
 */
export function placeLabels(points, { width, height }, reserved) {
  const taken = [
    ...reserved,
    ...points.map(({ x, y, radius }) => ({
      left: x - radius,
      right: x + radius,
      bottom: y - radius,
      top: y + radius,
    })),
  ];
  /** @param {Rectangle} place */
  const isInside = ({ left, right, bottom, top }) =>
    left >= 0 && right <= width && bottom >= 0 && top <= height;
  return points.map((point) => {
    const free = placesAround(point, width).find(
      (place) => isInside(place) && !taken.some((other) => overlap(place, other)),
    );
    if (free) taken.push(free);
    return free;
  });
}
