export type Path = (string | number)[];

/** Something wrong at one place in the config. The message continues a sentence that begins with that place. */
export class Mistake extends Error {
  readonly path: Path;

  constructor(path: Path, message: string) {
    super(message);
    this.path = path;
  }
}
