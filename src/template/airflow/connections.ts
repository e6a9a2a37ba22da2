import type { Connection } from "../../model/connection.js";
import { toValue } from "../../model/js-value.js";
import { fromValue } from "../evaluate/convert.js";
import type { Lookups } from "../inputs.js";
import { asString, passes } from "../python/arguments.js";
import { PyFunction } from "../python/objects.js";
import { trace } from "../python/origins.js";
import { type Py, PyObject, Undefined } from "../python/types.js";

/** `conn`. */
export class Connections extends PyObject {
  readonly typeName = "connections";

  constructor(private readonly lookups: Lookups) {
    super();
  }

  override attribute(name: string): Py {
    if (name !== "get") return this.#read(name);
    const get = passes("conn_id default_conn?", (id, fallback?: Py) => this.#read(asString(id), fallback));
    return new PyFunction(name, get);
  }

  #read(id: string, fallback?: Py): Py {
    const connection = this.lookups.connection?.(id);
    if (connection) return new ConnectionObject(connection);
    return fallback === undefined ? new Undefined(() => `There is no connection "${id}".`) : fallback;
  }
}

class ConnectionObject extends PyObject {
  readonly typeName = "Connection";

  constructor(private readonly connection: Connection) {
    super();
  }

  override attribute(name: string): Py | undefined {
    const { id, type, host, port, login, password, schema, extra, uri } = this.connection;
    const outside = (data: unknown): Py => trace(fromValue(toValue(data)), "connection");
    if (name === "get_uri") return new PyFunction(name, () => outside(uri));
    const fields: Record<string, unknown> = {
      ...{ conn_id: id, conn_type: type, host, port, login, password, schema },
      ...{ extra: JSON.stringify(extra), extra_dejson: extra },
    };
    return Object.hasOwn(fields, name) ? outside(fields[name]) : undefined;
  }
}
