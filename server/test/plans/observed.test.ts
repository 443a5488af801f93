import { expect, test } from 'vitest';
import { expectMarks, textAt } from './helpers';

test('Photon: its reason goes to the expression that it names, and a pulled broadcast is no second cause', () => {
  const text = `== Physical Plan ==
Project [day#7]                                                     ⟵ row observed inherited
+- BroadcastHashJoin [room#1], [room#5], Inner, BuildRight          ⟵ row observed inherited
   :- Project [room#1, weekday(day#7) AS w#8]                       ⟵ row observed inherited
   :  +- Project [room#1, next_day(start#2, MO) AS day#7]           ⟵ row observed cause of 4 | warning row-fallback
   :     +- ColumnarToRow                                           ⟵ ColumnarToRow
   :        +- PhotonResultStage                                    ⟵ transition
   :           +- PhotonScan parquet stays[room#1,start#2]          ⟵ vectorized observed
   +- Exchange SinglePartition, EXECUTOR_BROADCAST, [plan_id=31]    ⟵ row observed inherited
      +- ColumnarToRow                                              ⟵ ColumnarToRow
         +- PhotonResultStage                                       ⟵ transition
            +- PhotonNeverSeenBefore [room#5]                       ⟵ vectorized observed
               +- PhotonRowToColumnar                               ⟵ RowToColumnar
                  +- LocalTableScan [room#5]                        ⟵ row observed

== Photon Explanation ==
Photon does not fully support the query because:

	next_day(start#2, MO) is not supported:
		It is too new.

Reference node:
	Project [room#1, next_day(start#2, MO) AS day#7]

Photon does not fully support the query because:
		Unsupported node: Exchange SinglePartition, EXECUTOR_BROADCAST, [plan_id=12].

Reference node:
	Exchange SinglePartition, EXECUTOR_BROADCAST, [plan_id=31]`;
  const [finding] = expectMarks(text).findings;
  expect(textAt(text, finding!.span)).toBe('next_day(start#2, MO)');
  expect(finding?.message).toMatch(/^next_day takes 5 operators off Photon\. Photon says: .* It is too new\./);
});

test('Photon, formatted: the finding stays in the tree and points to the details', () => {
  const text = `== Physical Plan ==
* Project (4)                   ⟵ row observed cause of 0 | warning row-fallback
+- * ColumnarToRow (3)          ⟵ ColumnarToRow
   +- PhotonResultStage (2)     ⟵ transition
      +- PhotonRange (1)        ⟵ vectorized observed

(1) PhotonRange
(2) PhotonResultStage
(3) ColumnarToRow [codegen id : 1]
(4) Project [codegen id : 1]
Output [1]: [tidy(id#0L) AS name#2]

== Photon Explanation ==
Photon does not fully support the query because:
	Unsupported expression(s): tidy(id#0L)
reference node:
	Project [tidy(id#0L) AS name#2]`;
  expect(textAt(text, expectMarks(text).findings[0]!.related![0]!.span)).toBe('tidy(id#0L)');
});

test('Photon: without an explanation the table offers one, and an unfamiliar node stays unknown', () => {
  const { findings } = expectMarks(`
    Frobnicate                                       ⟵ unknown observed
    +- Sort [a#1 ASC NULLS FIRST], false, 0          ⟵ row observed inherited
       +- BatchEvalPython [mask(a#1)#2], [p#3]       ⟵ row observed cause of 1 | warning row-fallback
          +- PhotonResultStage                       ⟵ transition
             +- PhotonColumnarToRow                  ⟵ ColumnarToRow
                +- PhotonRange Range (0, 9)          ⟵ vectorized observed`);
  expect(findings[0]?.message).toContain('Photon does not run Python UDFs');
});

test('Photon: an explanation makes a plan observed, though it has no Photon node', () => {
  expectMarks(`== Physical Plan ==
Execute DropTableCommand            ⟵ row observed
   +- DropTableCommand t, true      ⟵ transition

== Photon Explanation ==
Commands are not directly photonized.`);
});

test('Comet: resumes at a shuffle', () => {
  const { findings, judged } = expectMarks(`
    CometSort                                                              ⟵ vectorized observed
    +- CometColumnarExchange                                               ⟵ vectorized observed
       +- Filter [COMET-INFO: just so you know]                            ⟵ row observed inherited
          +-  Project [COMET: soundex(name#1) is not supported [for now]]  ⟵ row observed cause of 1 | warning row-fallback
             +- CometColumnarToRow                                         ⟵ ColumnarToRow
                +- CometNativeScan parquet                                 ⟵ vectorized observed`);
  expect(judged[0]?.verdicts.engine).toBe('Comet');
  expect(findings[0]?.message).toContain(
    'soundex takes 2 operators off Comet. Comet says: soundex(name#1) is not supported [for now].',
  );
});

test('Gluten: the reason comes from its log, and nothing is inherited', () => {
  const { findings } = expectMarks(`
    WARN GlutenFallbackReporter: Validation failed for plan: Generate[QueryId=3], due to: stack is not offloaded
    VeloxColumnarToRow                                  ⟵ ColumnarToRow
    +- ^(2) SortExecTransformer [a#1 ASC NULLS FIRST]   ⟵ vectorized observed
       +- ^(2) InputIteratorTransformer[a#1]            ⟵ transition
          +- RowToVeloxColumnar                         ⟵ RowToColumnar
             +- Filter (a#1 > 1)                        ⟵ row observed cause of 0 | hint row-fallback
                +- Generate stack(2, b#2, c#3), [a#1]   ⟵ row observed cause of 0 | warning row-fallback
                   +- VeloxColumnarToRow                ⟵ ColumnarToRow
                      +- ^(1) Scan parquet t[b#2,c#3]   ⟵ vectorized observed`);
  expect(findings[1]?.message).toContain('Gluten says: stack is not offloaded.');
});

test('RAPIDS: a tree', () => {
  expectMarks(`
    GpuColumnarToRow false                    ⟵ ColumnarToRow
    +- GpuCoalesce 1                          ⟵ vectorized observed
       +- GpuCoalesceBatches TargetSize(9)    ⟵ transition
          +- GpuRowToColumnar TargetSize(9)   ⟵ RowToColumnar
             +- Scan ExistingRDD[a#1]         ⟵ row observed`);
});

test('RAPIDS: its report', () => {
  const { findings } = expectMarks(`
    @Exec <SortExec> could run on GPU                                                     ⟵ row observed cause of 0 | hint row-fallback
      !Exec <ProjectExec> cannot run on GPU because not all expressions can be replaced   ⟵ row observed cause of 0 | warning row-fallback
        @Expression <Alias> soundex(a#1) AS s#2 could run on GPU
          ! <SoundEx> soundex(a#1) cannot run on GPU because it has no GPU version
        *Exec <FileSourceScanExec> will run on GPU                                        ⟵ vectorized observed`);
  expect(findings[1]?.message).toContain('soundex(a#1) cannot run on GPU because it has no GPU version.');
});
