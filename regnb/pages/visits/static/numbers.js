// The picture that a key means, of `count`. Digits that follow each other quickly make one number, as 1 and 2 make 12.
let typed = { number: 0, at: 0 };

function typedNumber(event, count) {
  const before = event.timeStamp - typed.at < 1500 ? typed.number : 0;
  const readings = /^\d$/.test(event.key) ? [10 * before + Number(event.key), Number(event.key)] : [];
  typed = { number: readings.find((number) => number <= count) ?? 0, at: event.timeStamp };
  return typed.number;
}
