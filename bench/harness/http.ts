/** A POST when there is a body, and otherwise a GET. */
export async function requestJson<Answer>(url: string, body?: object, token?: string): Promise<Answer> {
  const response = await fetch(url, {
    method: body ? "POST" : "GET",
    // A kept connection may be closed by the server just as it is used again.
    headers: {
      connection: "close",
      "content-type": "application/json",
      ...(token && { authorization: `Bearer ${token}` }),
    },
    body: body && JSON.stringify(body),
  });
  if (!response.ok) throw new Error(`${url} answered ${response.status}: ${await response.text()}`);
  return (await response.json()) as Answer;
}
