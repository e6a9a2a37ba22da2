import { readFileSync } from "node:fs";
import { Agent } from "node:https";
import { S3Client } from "@aws-sdk/client-s3";
import type { Connection } from "../../model/connection.js";

export interface S3Access {
  /** Without one, the SDK finds credentials as it always does. */
  readonly connection?: Connection;
  readonly region?: string;
  /** False, or a file of certificates to trust. */
  readonly verify?: boolean | string;
}

const CONNECT_MS = 60_000;
const SILENCE_MS = 300_000;
const MOST_SOCKETS = 50;
/** As in boto3. The SDK's own three are soon spent when S3 answers SlowDown. */
const MOST_ATTEMPTS = 5;

/** Reads the connection as Airflow's Amazon provider does. */
export function openS3({ connection, region, verify }: S3Access): S3Client {
  const extra = (...path: string[]): string | undefined => {
    const found = path.reduce<unknown>(
      (part, name) => (part as Record<string, unknown> | undefined)?.[name],
      connection?.extra,
    );
    return found === undefined || found === null || found === "" ? undefined : String(found);
  };
  if (extra("role_arn"))
    throw new Error(
      `The connection "${connection?.id}" has a role_arn. Put the role in an AWS profile, and give its profile_name`,
    );
  const accessKeyId = connection?.login ?? extra("aws_access_key_id");
  const secretAccessKey = connection?.password ?? extra("aws_secret_access_key");
  if ((accessKeyId === undefined) !== (secretAccessKey === undefined))
    throw new Error(
      `The connection "${connection?.id}" needs both a key's id as login and its secret as password`,
    );
  const endpoint = extra("service_config", "s3", "endpoint_url") ?? extra("endpoint_url") ?? extra("host");
  const isElsewhere = Boolean(endpoint ?? process.env.AWS_ENDPOINT_URL_S3 ?? process.env.AWS_ENDPOINT_URL);
  // Otherwise the endpoint that the user meant would be ignored, and the key sent to Amazon.
  if (!isElsewhere && connection?.host)
    throw new Error(
      `The connection "${connection.id}" has a host, which S3 does not use. Give endpoint_url as an extra`,
    );
  const style = extra("config_kwargs", "s3", "addressing_style");
  const trust = String(verify ?? extra("verify") ?? (process.env.AWS_CA_BUNDLE || true));
  const profile = extra("profile_name");
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= "true";
  return new S3Client({
    ...{ endpoint, profile, followRegionRedirects: true },
    region:
      region ??
      extra("region_name") ??
      (process.env.AWS_REGION || process.env.AWS_DEFAULT_REGION || "us-east-1"),
    credentials:
      accessKeyId && secretAccessKey
        ? { accessKeyId, secretAccessKey, sessionToken: extra("aws_session_token") }
        : undefined,
    maxAttempts: process.env.AWS_MAX_ATTEMPTS ? undefined : MOST_ATTEMPTS,
    forcePathStyle: style ? style === "path" : isElsewhere,
    // Many other servers do not know the SDK's newer checksums.
    ...(isElsewhere && {
      requestChecksumCalculation: "WHEN_REQUIRED",
      responseChecksumValidation: "WHEN_REQUIRED",
    }),
    requestHandler: {
      connectionTimeout: CONNECT_MS,
      socketTimeout: SILENCE_MS,
      // Given only an agent's options, the SDK forgets them for a body of 2 MB or more.
      httpsAgent: new Agent({
        keepAlive: true,
        maxSockets: MOST_SOCKETS,
        rejectUnauthorized: !/^false$/i.test(trust),
        ca: /^(true|false)$/i.test(trust) ? undefined : readFileSync(trust),
      }),
    },
  });
}
