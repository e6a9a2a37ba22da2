/** Remembers up to `limit` answers. When full it starts afresh, which costs less than tracking their use. */
export function memoise<Key, Answer extends NonNullable<unknown>>(
  limit: number,
  compute: (key: Key) => Answer,
): (key: Key) => Answer {
  const answers = new Map<Key, Answer>();
  return (key) => {
    let answer = answers.get(key);
    if (answer === undefined) {
      answer = compute(key);
      if (answers.size >= limit) answers.clear();
      answers.set(key, answer);
    }
    return answer;
  };
}
