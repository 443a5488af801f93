import type { Place, PlanGraph } from '../../../../server/src/protocol/plans';

export type GraphModel = PlanGraph;

export interface GraphCalls {
  reveal(place: Place, takeFocus: boolean): Promise<void>;
  saveSvg(svg: string): Promise<void>;
}
