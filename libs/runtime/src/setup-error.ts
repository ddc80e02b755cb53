/** A configuration error that the operator must fix. Its message is printed without a stack trace. */
export class SetupError extends Error {
  override name = 'SetupError';
}
