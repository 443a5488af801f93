import type { Comparison, Place } from '../../../../server/src/protocol/plans';

export interface CompareModel extends Comparison {
  readonly names: { readonly before: string; readonly after: string };
}

export interface CompareCalls {
  reveal(place: Place): Promise<void>;
  swap(): Promise<void>;
}
