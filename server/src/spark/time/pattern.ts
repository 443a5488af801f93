export { compileDateParser, compileParser } from './pattern-parser';
export { compilePrinter } from './pattern-printer';
