// The description that a game's client gives of its buffers; see pkg/internal/flat.

export interface Description {
  version: number;
  weapons: string[];
  bots: string[];
  types: Field[];
}

export interface Field {
  name: string;
  offset: number;
  lasting: boolean;
  press: boolean;
  type: Layout;
}

export type Layout = { size: number; align: number; name: string } & (
  | { kind: "bool" | "i32" | "count" | "i64" | "u64" | "f32" | "f64" | "text" | "bytes" }
  | { kind: "enum"; names: string[] }
  | { kind: "list"; item: Layout }
  | { kind: "struct" | "variant"; fields: Field[] }
);
