import type { EventLogListing, ListedExecution } from '../../../../server/src/protocol/plans';

export type EventLogModel = { readonly name: string } & (
  | { readonly state: 'reading'; readonly share: number }
  | { readonly state: 'failed'; readonly message: string }
  | { readonly state: 'listed'; readonly listing: EventLogListing }
);

export interface EventLogCalls {
  openPlan(place: ListedExecution['place'], title: string): Promise<void>;
}
