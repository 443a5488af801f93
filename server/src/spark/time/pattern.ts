export { compileDateParser, compileParser, type TimeParser } from './pattern-parser';
export { compilePrinter, type TimePrinter } from './pattern-printer';
