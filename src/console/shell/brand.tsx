import type { VNode } from "preact";
import icon from "../icon.svg";

export function Brand(): VNode {
  return (
    <div class="brand">
      <img src={icon} alt="" width={24} height={24} />
      Admission gate
    </div>
  );
}
