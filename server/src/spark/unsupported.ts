import { UserError } from '../base/errors';

/** Something that Spark does and Streamlens can't do in exactly the same way. Analysis goes on; a run stops. */
export class Unsupported extends UserError {
  constructor(what: string) {
    super(`Streamlens can't run ${what}.`);
  }
}
