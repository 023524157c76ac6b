CASE
  /* Cells that the model does not accept */
  WHEN TRIM(`band`) COLLATE NOCASE NOT IN ('low', 'mid', 'high') THEN NULL
  WHEN INSTR(`opens`, ':') NOT IN (2, 3) OR `opens` GLOB '*[^0-9:.]*' OR TYPEOF(TIME(SUBSTR('0' || `opens`, INSTR(`opens`, ':') - 1))) = 'null' AND `opens` IS NOT NULL OR SUBSTR('0' || `opens`, INSTR(`opens`, ':') - 1) < '06:00' OR SUBSTR('0' || `opens`, INSTR(`opens`, ':') - 1) >= '24:00' THEN NULL
  /* The decision */
  WHEN TRIM(`band`) COLLATE NOCASE IN ('mid', 'high') AND (SUBSTR('0' || `opens`, INSTR(`opens`, ':') - 1) < '09:30' OR `opens` IS NULL) THEN 'large'
  WHEN SUBSTR('0' || `opens`, INSTR(`opens`, ':') - 1) >= '17:45:31' THEN 'small'
  ELSE 'none'
END
