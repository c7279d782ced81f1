// @ts-check
// Runs one workload on redux-saga, and prints its fastest time in nanoseconds, excluding Node.js
// startup. Arguments: loop | all | all-async, a size, and a run count.
import { runSaga } from "redux-saga";
import { all, call, put, select } from "redux-saga/effects";

/** @type {(a: number, b: number) => number} */
const add = (a, b) => a + b;
/** @type {(a: number, b: number) => Promise<number>} */
const addAsync = async (a, b) => a + b;
/** @type {(state: {total: number}) => number} */
const selectTotal = (state) => state.total;

/** @param {number} rounds @returns {Generator<unknown, number, number>} */
function* incrementState(rounds) {
  for (let round = 0; round < rounds; round++) {
    const before = yield select(selectTotal);
    yield put({ type: "set", total: yield call(add, before, 1) });
  }
  return yield select(selectTotal);
}

/** @param {number} size @param {typeof add | typeof addAsync} adder @returns {Generator<unknown, number, number[]>} */
function* callInParallel(size, adder) {
  const sums = yield all(Array.from({ length: size }, (_, n) => call(adder, n, 1)));
  return sums[size - 1];
}

const workload = process.argv[2];
const [size, runs] = process.argv.slice(3).map(Number);
const saga = () => (workload === "loop" ? incrementState(size) : callInParallel(size, workload === "all" ? add : addAsync));

let best = Infinity;
for (let run = 0; run < runs; run++) {
  const state = { total: 0 };
  /** @type {(action: {total: number}) => void} */
  const dispatch = (action) => void (state.total = action.total);
  const started = process.hrtime.bigint();
  const result = await runSaga({ getState: () => state, dispatch }, saga).toPromise();
  best = Math.min(best, Number(process.hrtime.bigint() - started));
  if (result !== size) throw new Error(`expected ${size}, got ${result}`);
}
console.log(best);
