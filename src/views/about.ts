/** What `GET /.well-known/admission-gate` gives. */
export interface About {
  did: string;
  policies: { id: string; version: string; title: string; ref: string }[];
}
