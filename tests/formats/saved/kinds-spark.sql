CASE
  /* Cells that the model does not accept */
  WHEN LOWER(TRIM(`band`)) NOT IN ('low', 'mid', 'high') THEN NULL
  WHEN CAST(`opens` AS STRING) NOT RLIKE '^[0-9]{1,2}:[0-5][0-9](:[0-5][0-9]([.][0-9]+)?)?$' OR SUBSTR('0' || CAST(`opens` AS STRING), INSTR(CAST(`opens` AS STRING), ':') - 1) < '06:00' OR SUBSTR('0' || CAST(`opens` AS STRING), INSTR(CAST(`opens` AS STRING), ':') - 1) >= '24:00' THEN NULL
  /* The decision */
  WHEN LOWER(TRIM(`band`)) IN ('mid', 'high') AND (SUBSTR('0' || CAST(`opens` AS STRING), INSTR(CAST(`opens` AS STRING), ':') - 1) < '09:30' OR `opens` IS NULL) THEN 'large'
  WHEN SUBSTR('0' || CAST(`opens` AS STRING), INSTR(CAST(`opens` AS STRING), ':') - 1) >= '17:45:31' THEN 'small'
  ELSE 'none'
END
